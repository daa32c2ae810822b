sources += files(
  'changing.c',
  'console.c',
  'help.c',
  'main.c',
  'options.c',
  'overwrite.c',
  'reading.c',
  'track.c',
)
