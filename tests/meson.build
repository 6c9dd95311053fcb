check = dependency('check')

# Two libraries of one size, whose frames differ, for test_unwind to load at one address.
foreach frame_bytes : ['256', '4096']
  shared_module('unwind_plugin_' + frame_bytes, 'unit/unwind_plugin.c',
    c_args: '-DFRAME_BYTES=' + frame_bytes)
endforeach

# The parts of the runtime that read no clock, for tests to drive on a made-up one.
runtime_parts = static_library('runtime_parts',
  '../lib/runtime/base/filter.c',
  '../lib/runtime/delay/credit.c',
  '../lib/runtime/delay/ledger.c',
  '../lib/runtime/flows/names.c',
  '../lib/runtime/flows/slots.c',
  '../lib/runtime/flows/slowest.c',
  '../lib/runtime/flows/steps.c',
  '../lib/runtime/requests/wire.c',
  dependencies: profile)

units = [
  'balance',
  'credit',
  'debuginfo',
  'diff',
  'explain',
  'filter',
  'flows',
  'flows_record',
  'function_name',
  'hotspots',
  'intervals',
  'ledger',
  'notes',
  'overview',
  'percentiles',
  'planner',
  'profile',
  'run_options',
  'source_text',
  'spin_loops',
  'survey',
  'unwind',
  'wire',
  'whatif',
]
foreach unit : units
  name = 'test_' + unit
  program = executable(name, 'unit' / name + '.c', dependencies: [check, conductor, formats, unwind],
    link_with: runtime_parts, c_args: '-DTESTS_DIR="@0@"'.format(meson.current_source_dir()))
  test(name, program, suite: 'unit')
endforeach
executable('debuginfo_probe', 'tools/debuginfo_probe.c', dependencies: debuginfo)

# The runtime's own clock-reading code, with the test's clock in place of libc's.
test('test_timeline', executable('test_timeline', 'unit/test_timeline.c',
  '../lib/runtime/base/sites.c', '../lib/runtime/delay/calls.c', '../lib/runtime/delay/slowdown.c',
  '../lib/runtime/delay/timeline.c', '../lib/runtime/points/work.c',
  dependencies: [check, profile], link_with: runtime_parts,
  c_args: '-Dclock_gettime=made_up_clock'), suite: 'unit')
