eustall_library(diff USES base gpu store render LIBRARIES m)
