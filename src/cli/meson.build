sources += files(
  'changing.c',
  'console.c',
  'help.c',
  'options.c',
  'overwrite.c',
  'reading.c',
  'track.c',
)
