project('perfdb', 'c',
  version: '0.3.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DPERFDB_VERSION="@0@"'.format(meson.project_version()),
  '-DPERFDB_TRACK_FOLDER="@0@"'.format(get_option('libdir') / 'perfdb'),
  '-DPERFDB_TRACK_PATH="@0@"'.format(get_option('prefix') / get_option('libdir') / 'perfdb'),
  '-ftree-vectorize', # the engine's loops
  '-fexceptions', # so that clean-ups run when out_of_memory() ends a thread
  cc.get_supported_arguments(
    '-Wshadow', '-Wconversion', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wno-format-nonliteral',
    '-Wundef', '-Wvla', '-Wwrite-strings', '-Wpointer-arith', '-Wimplicit-fallthrough',
  ),
  language: 'c',
)

libraries = [
  dependency('sqlite3', version: '>= 3.40'),
  dependency('libzstd'),
  dependency('zlib'),
  dependency('liblzma'),
  dependency('libdeflate'),
  dependency('jansson'),
  dependency('capstone'),
  dependency('libdw'),
  dependency('libelf'),
  dependency('libmicrohttpd', version: '>= 0.9.75'),
  dependency('libpcre2-8'),
  dependency('libtraceevent', include_type: 'system'),
  dependency('libxxhash'),
  dependency('threads'),
  cc.find_library('Zydis'),
  cc.find_library('iberty'),
  cc.find_library('m'),
]

embed = find_program('scripts/embed')
sources = []

subdir('src')

allocation_watch = get_option('b_sanitize') == 'none' ? files('src/cli/allocation_watch.c') : []
perfdb = executable('perfdb', 'src/cli/main.c', allocation_watch, dependencies: core, install: true)

subdir('tests')
subdir('bench')
subdir('fuzz')
subdir('packaging')
