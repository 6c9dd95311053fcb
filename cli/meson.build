subdir('report')
cli_sources = files(
  'destination.c', 'doctor.c', 'doctor_checks.c', 'doctor_machine.c', 'doctor_program.c',
  'export.c', 'figures.c', 'flows.c', 'flows_json.c', 'flows_text.c', 'input.c', 'install_paths.c',
  'main.c', 'merge.c', 'plot.c', 'points.c', 'program.c', 'report.c', 'run.c', 'support.c',
  'table.c', 'terminal.c', 'annotate/command.c', 'annotate/instructions.c', 'annotate/json.c',
  'annotate/listing.c', 'annotate/objdump.c', 'annotate/text.c', 'diff/command.c', 'diff/json.c',
  'diff/text.c', 'hotspots/command.c', 'hotspots/json.c', 'hotspots/text.c', 'points/show.c',
  'report/browser.c', 'report/findings.c', 'report/html.c', 'report/json.c', 'report/model.c',
  'report/page_data.c', 'report/request.c', 'report/sentences.c', 'report/text.c',
  'run/arguments.c', 'run/launch.c', 'run/process_tree.c', 'run/status_line.c', 'run/supervise.c',
  'run/witness.c')
causal = executable('causal', cli_sources, report_page, include_directories: '.',
  dependencies: [analysis, formats, debuginfo], install: true)
