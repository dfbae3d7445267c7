# Run by CPack on the installed files: Debian keeps a few of them elsewhere, or compressed.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(RENAME ${share}/doc/eustall/LICENSE ${share}/doc/eustall/copyright)
execute_process(COMMAND gzip -9 --no-name --recursive ${share}/man COMMAND_ERROR_IS_FATAL ANY)
