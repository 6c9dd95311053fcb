cli_sources += files(
  'command.c',
  'json.c',
  'text.c',
  'unsampled.c',
)
