eustall_library(judge USES base gpu isa store view LIBRARIES m)
