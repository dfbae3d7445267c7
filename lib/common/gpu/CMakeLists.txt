eustall_library(gpu USES base)
