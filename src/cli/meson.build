sources += files(
  'changing.c',
  'console.c',
  'help.c',
  'options.c',
  'reading.c',
)
