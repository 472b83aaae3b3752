subdir('world')
subdir('script')
