subdir('env')
subdir('decode')
subdir('machine')
subdir('script')
