eustall_library(command USES base)
