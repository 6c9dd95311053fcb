examples = {'backoff.c': [], 'decoy.c': [], 'latency.c': []}
if add_languages('cpp', required: false, native: false)
  examples += {'frames.cc': []}
endif
libuv = dependency('libuv', required: false)
if libuv.found()
  examples += {'event_loop.c': [libuv]}
endif

# These are programs to profile, so they are built alike whatever the build type.
foreach source, libraries : examples
  executable(import('fs').stem(source), source,
    dependencies: [causal_dep, dependency('threads'), libraries],
    override_options: ['optimization=2', 'debug=true', 'b_sanitize=none'])
endforeach
