eustall_library(diff USES base gpu store report LIBRARIES m)
