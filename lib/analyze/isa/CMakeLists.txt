eustall_library(isa USES base gpu LIBRARIES m)
