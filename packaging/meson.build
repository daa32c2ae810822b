data = get_option('datadir')

# These are made by running the program, which a cross build may be unable to do.
if meson.can_run_host_binaries()
  foreach template, installed : {
    'perfdb.1.in': ['perfdb.1', get_option('mandir') / 'man1'],
    'perfdb.bash.in': ['perfdb', data / 'bash-completion/completions'],
    'perfdb.zsh.in': ['_perfdb', get_option('zsh_completions') == '' ? data / 'zsh/site-functions' : get_option('zsh_completions')],
  }
    custom_target(
      input: template, output: installed[0], capture: true,
      command: [find_program('generate.py'), perfdb, '@INPUT@'],
      install: true, install_dir: installed[1], install_mode: 'rw-r--r--',
    )
  endforeach
endif

foreach folder : ['schemas', 'dashboards']
  install_subdir(meson.project_source_root() / folder, install_dir: data / 'perfdb', exclude_files: 'meson.build')
endforeach
install_subdir(meson.project_source_root() / 'docs', install_dir: data / 'doc/perfdb')
install_data('../README.md', '../CHANGELOG.md', install_dir: data / 'doc/perfdb')
