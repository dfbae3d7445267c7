eustall_library(report USES base gpu PACKAGES libcjson LIBRARIES csv m)
