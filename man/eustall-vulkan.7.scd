eustall-vulkan(7)

# NAME

eustall-vulkan - profile Vulkan shaders, and OpenGL and OpenCL on Mesa

# DESCRIPTION

A Vulkan program on Mesa's Intel driver needs no set-up:

```
eustall record -o run.eustall -- ./app
eustall analyze run.eustall
```

*record* enables a Vulkan layer for its command. The layer hands over the machine code of each
shader that runs, with its name, and counts dispatches and draws. Reports then treat a shader as a
kernel: it has causes, loops, patterns of access and cures, in the terms of GLSL. *eustall-cures*(7)
says which cures each stage can get. Mesa keeps no source lines, whatever flags the shader was
compiled with, so reports give instructions in their place.

This has been run with Mesa 25.0.7 and 26.2.6, which compiled real code for Xe2 and Xe3 over a
simulated kernel driver. It has not been run on a GPU.

# NAMES

A shader is called by the first of these that there is:

. The debug name of its pipeline or shader object, from *vkSetDebugUtilsObjectNameEXT*().
  A pipeline that is linked from libraries inherits theirs.
. The debug name of its module or its stage.
. Its source file, which is in the SPIR-V after *glslang -g*, as in _blur.comp_.
. Its entry point and a digest of the SPIR-V, as in _main_1a2b3c4d_.
. A digest of its machine code, as in _shader_1a2b3c4d_, if the program gave no SPIR-V.

The name is taken when the shader is first submitted, and is cut at 256 bytes. Pipelines that
compile to the same shader share it, and so share its first name. Stages other than compute are
added to the name. A fragment shader is compiled for several widths, each of which is a kernel of
its own, as in _scene (fragment SIMD16)_. Shaders of ray tracing are called by a digest of their
code. The driver's own shaders, for clears, copies and the like, are called _driver_ and a digest.
An edit changes a digest, so *eustall diff* then needs *--pair*.

A shader has its stage, SIMD width, registers, scratch memory and shared memory. Reports call
scratch memory spills, but it also holds arrays that are indexed at run time, and Mesa rounds it up
to a power of two. Mesa gives no statistics for shader objects or for its own shaders, and none are
asked for through another layer, such as the validation layer. The figures then come from the code,
and shared memory is as the GPU allots it.

# LAUNCHES

A dispatch or a draw counts each time that its command buffer is submitted, unless it has no groups
or no draws. It also counts if conditional rendering skips it, or the submission fails. A draw
counts once, under its first stage. The other shaders that it can run show the same number in
brackets, which no sum includes. An indirect dispatch has no number of groups, and a draw whose
count is in GPU memory counts as one. The driver's own shaders have no launches, and
*vkCmdTraceRaysKHR*() is not counted. If the program generates commands on the GPU, or enables an
extension with a way to launch that the layer does not know, all counts are lower bounds.
*--gpu-time* times no Vulkan launch.

The labels of command buffers and queues are ranges, with or without *-g*, so *eustall analyze --by
range* ranks them. A launch keeps its outermost 32 of each kind, and a process can have 65,536
different ones. With *-g*, a launch also has the CPU stack of its *vkQueueSubmit*().

A dispatch's push constants are its arguments, from which reports work out strides, turns of loops
and bytes. Only those on which an address or a branch depends get into the trace; see
*eustall-record*(1). Uniform buffers are not read. Draws have no arguments, and what depends on a
vertex's or a pixel's inputs has no pattern. Nor has what depends on the ids of a workgroup that the
GPU walks in tiles, as it does for most shaders with images. *eustall-symbols*(7) says how often
there is a pattern.

The size of a workgroup and the push constants are read from the commands that Mesa gives the kernel
during *vkQueueSubmit*(). Once a submission waits for a semaphore that nothing has yet been
submitted to signal, Mesa submits for that queue from a thread of its own. Later dispatches there
have no arguments, and shaders that first run then have no size of workgroup. The report says so.

# OTHER PROCESSES

The shaders of every Vulkan device start at address 0, and those of every OpenGL process at one
other address. Samples do not tell whose they are. So the samples of a compositor, or of a second
device, can fall on your shaders. The report says when that could have happened, by the rules in
*eustall-symbols*(7). To avoid it, record with the desktop idle, or on a GPU that drives no display.

# LLAMA.CPP

```
eustall record -o run.eustall -- llama-bench -m model.gguf -p 0 -n 128
eustall analyze run.eustall
eustall analyze run.eustall -o report.html
eustall annotate run.eustall --kernel 'mul_mat_vec_q4_k*'
```

*-p 0* leaves out the processing of the prompt, and *-n 0* the generation of tokens.

*record* sets GGML_VK_DEBUG_MARKERS=1, with which llama.cpp names its pipelines, as in
_mul_mat_vec_q4_k_f32_f32_. Its matrix products of different types share one name, so reports add a
digest and a size to tell them apart. It also labels each operation, as in _MUL_MAT Qcur-0_, and
within that each dispatch. *--by range* ranks the inner labels, and the page's flame graph has both.
Making those labels costs llama.cpp more CPU time than the layer takes. *env -u
GGML_VK_DEBUG_MARKERS* before the program saves that, and loses the names.

This recipe was run over the simulated driver, with build 11669 of llama.cpp and a small model whose
weights are zero.

# A GAME UNDER STEAM

First allow sampling without root, as *eustall-gpus*(7) says. Then put this into the game's launch
options, with the whole path of eustall if it is not in _/usr/bin_:

```
eustall record -o "$HOME/game-%p.eustall" -- %command%
```

The recording ends with the game. The recorder stays outside Steam's container, which takes in the
layer. For that, eustall's path must have no *:*, *;* or *$*. The recorder's messages go to Steam's
standard error. Under Proton, the shaders are those of DXVK or vkd3d-proton, which mostly name them
by hashes. Steam as a Flatpak sees neither eustall nor its layer.

This recipe has not been run with Steam or Proton. It follows from the source of Steam's container,
pressure-vessel. What was run is a test program in a bubblewrap container with the layer at another
path.

# OPENGL AND RUSTICL

Programs on Mesa's OpenGL driver, iris, and on its OpenCL, rusticl, get their code too. Their
shaders are called _shader_ and a digest, and have no launches. The driver's own cannot be told from
the program's. With MESA_LOADER_DRIVER_OVERRIDE=zink, OpenGL goes through Vulkan and has launches,
but that profiles the code of another driver.

# WHAT THE PROGRAM NOTICES

Its shaders are compiled as without eustall, and its caches are hit as often. The layer adds no flag
to a pipeline, prints nothing and causes no message of the validation layer. It wraps the allocation
callbacks of devices and pipelines, enables VK_KHR_pipeline_executable_properties, and creates
pipelines one by one. It keeps a copy of each shader's code until the shader first runs or is freed,
which takes at most as much memory as the driver's own heap. Devices of other vendors are left
alone. *eustall-performance*(7) has the cost.

A 32-bit program runs as it would otherwise, but its shaders are not captured, and *record* says so.
EUSTALL_NO_VULKAN_LAYER=1 turns the layer off, and a script that replaces XDG_DATA_DIRS loses it.
The Vulkan driver is then left untouched, and the samples of its shaders are unknown.

# OTHER VERSIONS OF MESA

The layer reads none of Mesa's structures. It sees Mesa copy code into the GPU's memory, and takes
the start of the heap from the command that tells the GPU. So an address is either right or missing.
It tells which shaders a pipeline has from the memory that Mesa allocates for it. If either way
fails with some later Mesa, *record* and the report say which. The samples are then unknown, or the
shaders have no names and no launches. In the first case, *--mesa-dump* may still give the code; see
*eustall-symbols*(7).

# SEE ALSO

*eustall-record*(1), *eustall-stalls*(7), *eustall-cures*(7), *eustall-symbols*(7)
