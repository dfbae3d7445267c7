# libcsv has no pkg-config file.
find_library(EUSTALL_LIBCSV csv REQUIRED)
eustall_library(render USES base gpu trace store judge PACKAGES libcjson zlib LIBRARIES ${EUSTALL_LIBCSV} m)

# The scripts are joined into one; each may use at load time only what comes before it.
set(scripts dom data overview timeline selection kernels list listing code hardware omissions main)
list(TRANSFORM scripts REPLACE ".+" "html/\\0.js")
eustall_embed(eustall_render eustall_html_script ${scripts})
eustall_embed(eustall_render eustall_html_style html/page.css)
eustall_embed(eustall_render eustall_html_page html/page.html)
