# libcsv has no pkg-config file.
find_library(EUSTALL_LIBCSV csv REQUIRED)
eustall_library(import USES base gpu LIBRARIES ${EUSTALL_LIBCSV})
