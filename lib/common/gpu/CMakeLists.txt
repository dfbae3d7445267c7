eustall_library(gpu USES base PACKAGES libxxhash)
