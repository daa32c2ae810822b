# Two builds of the library that the generated fleet runs.
service_builds = configuration_data()
services = []
foreach build, byte : {'OLD': '01', 'NEW': '02'}
  build_id = ''
  foreach unused : range(20)
    build_id += byte
  endforeach
  service = shared_module('service-' + build.to_lower(), 'service.c',
    c_args: ['-g', '-O2', '-D' + build + '_BUILD'], link_args: '-Wl,--build-id=0x' + build_id,
    override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false'], build_by_default: false,
  )
  service_builds.set_quoted(build + '_SERVICE', service.full_path())
  service_builds.set_quoted(build + '_BUILD_ID', build_id)
  services += service
endforeach
configure_file(output: 'service_builds.h', configuration: service_builds)

executable('generate-host', 'generate_host.c', 'fleet.c',
  dependencies: generator, link_depends: services, build_by_default: false,
)

test_programs += services
suites += {'parquet': files(
  'encodings.c',
  'fleet.c',
  'folder.c',
  'views.c',
)}
