report_page = import('gnome').compile_resources('page', 'page.gresource.xml', source_dir: 'page')
