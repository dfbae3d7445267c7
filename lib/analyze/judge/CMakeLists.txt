eustall_library(judge USES base gpu store LIBRARIES m)
