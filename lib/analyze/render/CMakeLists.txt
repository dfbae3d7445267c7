eustall_library(render USES base gpu trace isa store view judge PACKAGES libcjson zlib LIBRARIES m)

# The scripts are joined into one; each may use at load time only what comes before it.
set(shared_scripts dom tables view search)
set(report_scripts ${shared_scripts} data overview timeline launches selection kernels list listing
  code flames hardware omissions main)
set(diff_scripts ${shared_scripts} comparison)
foreach(page report diff)
  list(TRANSFORM ${page}_scripts REPLACE ".+" "html/\\0.js")
  eustall_embed(eustall_render eustall_html_${page}_script ${${page}_scripts})
  eustall_embed(eustall_render eustall_html_${page}_body html/${page}.html)
endforeach()
eustall_embed(eustall_render eustall_html_head html/head.html)
eustall_embed(eustall_render eustall_html_style html/page.css html/timeline.css html/code.css)
