eustall_library(load USES base gpu trace isa symbols import profile store)
