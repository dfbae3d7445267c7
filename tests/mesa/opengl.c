/* One dispatch and one draw on OpenGL, without a window. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stddef.h>

enum {
	SIDE = 64
};

static const char compute_shader[] =
	"#version 430\n"
	"layout(local_size_x = 64) in;\n"
	"layout(std430, binding = 0) buffer Data { float a[]; };\n"
	"void main() { a[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x * 16 + 4096]; }\n";
static const char vertex_shader[] =
	"#version 430\n"
	"out gl_PerVertex { vec4 gl_Position; };\n"
	"void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 1); }\n";
static const char fragment_shader[] = "#version 430\n"
				      "out vec4 color;\n"
				      "void main() { color = sin(gl_FragCoord); }\n";

static void use(GLuint pipeline, GLbitfield stage, GLenum type, const char *source)
{
	glUseProgramStages(pipeline, stage, glCreateShaderProgramv(type, 1, &source));
}

static void dispatch(GLuint pipeline)
{
	GLuint buffer;
	glGenBuffers(1, &buffer);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
	glBufferData(GL_SHADER_STORAGE_BUFFER, 1 << 20, NULL, GL_DYNAMIC_COPY);
	use(pipeline, GL_COMPUTE_SHADER_BIT, GL_COMPUTE_SHADER, compute_shader);
	glDispatchCompute(SIDE, 1, 1);
}

static void draw(GLuint pipeline)
{
	GLuint image, target, vertices;
	glGenRenderbuffers(1, &image);
	glBindRenderbuffer(GL_RENDERBUFFER, image);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE, SIDE);
	glGenFramebuffers(1, &target);
	glBindFramebuffer(GL_FRAMEBUFFER, target);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, image);
	glGenVertexArrays(1, &vertices);
	glBindVertexArray(vertices);
	use(pipeline, GL_VERTEX_SHADER_BIT, GL_VERTEX_SHADER, vertex_shader);
	use(pipeline, GL_FRAGMENT_SHADER_BIT, GL_FRAGMENT_SHADER, fragment_shader);
	glViewport(0, 0, SIDE, SIDE);
	glClear(GL_COLOR_BUFFER_BIT);
	glDrawArrays(GL_TRIANGLES, 0, 3);
}

int main(void)
{
	const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3,
				   EGL_NONE };
	EGLDisplay display =
		eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
	if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
		return 1;
	EGLContext context = eglCreateContext(display, NULL, NULL, version);
	if (!context || !eglMakeCurrent(display, NULL, NULL, context))
		return 1;

	GLuint pipeline;
	glGenProgramPipelines(1, &pipeline);
	glBindProgramPipeline(pipeline);
	dispatch(pipeline);
	draw(pipeline);
	glFinish();
	int status = glGetError() == GL_NO_ERROR ? 0 : 1;
	eglMakeCurrent(display, NULL, NULL, NULL);
	eglTerminate(display);
	return status;
}
