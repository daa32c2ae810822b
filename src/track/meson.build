# It is loaded into other programs, so it has no sanitizer, and links nothing but libc and the compiler's unwinder.
track_folder = get_option('libdir') / 'perfdb'
track_library = []
if cc.sizeof('void *') == 8
  track_library = shared_module('perfdb-track',
    files('backtrace.c', 'c_hooks.c', 'cxx_hooks.c', 'events.c', 'frame_rule.c', 'log_file.c', 'namespaces.c',
          'next.c', 'redirect.c', 'sandbox_hooks.c'),
    include_directories: include_directories('..'),
    c_args: ['-fno-builtin', '-fasynchronous-unwind-tables'],
    link_args: ['-Wl,-z,now', '-Wl,-z,nodelete'],
    gnu_symbol_visibility: 'hidden',
    override_options: ['b_sanitize=none', 'optimization=2'],
    install: true, install_dir: track_folder,
  )
endif
install_headers('perfdb_pool.h')
