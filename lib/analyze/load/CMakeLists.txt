eustall_library(load USES base gpu trace symbols import profile store)
