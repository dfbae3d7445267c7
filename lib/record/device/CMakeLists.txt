eustall_library(device USES base gpu PACKAGES libdrm)
