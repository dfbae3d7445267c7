eustall_library(trace USES base gpu PACKAGES libzstd libxxhash)
