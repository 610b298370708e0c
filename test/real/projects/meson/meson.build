project('client', 'c', default_options: ['optimization=2'])

assert(meson.get_compiler('c').sizeof('long') == 8)
fill = shared_library('fill', 'library.c')
test('client', executable('client', 'client.c', link_with: fill))
