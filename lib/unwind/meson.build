unwind = declare_dependency(include_directories: includes)
