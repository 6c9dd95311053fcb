examples = files('backoff.c', 'decoy.c', 'event_loop.c', 'latency.c')
if add_languages('cpp', required: false, native: false)
  examples += files('frames.cc')
endif

# These are programs to profile, so they are built alike whatever the build type.
foreach source : examples
  executable(import('fs').stem(source), source, dependencies: [causal_dep, dependency('threads')],
    override_options: ['optimization=2', 'debug=true', 'b_sanitize=none'])
endforeach
