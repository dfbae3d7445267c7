/* The state with which everything is drawn: triangles or patches, into one image. */
#include "program.h"

enum {
	PATCH_POINTS = 3,
	ALL_COLORS = 0xf
};

const VkPipelineRenderingCreateInfo image_formats = {
	TYPE(PIPELINE_RENDERING_CREATE_INFO),
	.colorAttachmentCount = 1,
	.pColorAttachmentFormats = (const VkFormat[]){ IMAGE_FORMAT },
};

static const VkViewport viewport = { 0, 0, IMAGE_SIZE, IMAGE_SIZE, 0, 1 };
static const VkRect2D scissor = { .extent = { IMAGE_SIZE, IMAGE_SIZE } };

static const VkPipelineInputAssemblyStateCreateInfo *assembly_for(VkShaderStageFlags stages)
{
	static const VkPipelineInputAssemblyStateCreateInfo triangles = {
		TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
		.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
	};
	static const VkPipelineInputAssemblyStateCreateInfo patches = {
		TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
		.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST,
	};
	return stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT ? &patches : &triangles;
}

void set_fixed_state(VkGraphicsPipelineCreateInfo *info, VkShaderStageFlags stages)
{
	static const VkPipelineVertexInputStateCreateInfo input = {
		TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
	};
	static const VkPipelineTessellationStateCreateInfo tessellation = {
		TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
		.patchControlPoints = PATCH_POINTS,
	};
	static const VkPipelineViewportStateCreateInfo view = {
		TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
		.viewportCount = 1,
		.pViewports = &viewport,
		.scissorCount = 1,
		.pScissors = &scissor,
	};
	static const VkPipelineRasterizationStateCreateInfo rasterization = {
		TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
		.lineWidth = 1,
	};
	static const VkPipelineMultisampleStateCreateInfo multisample = {
		TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
		.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
	};
	static const VkPipelineDepthStencilStateCreateInfo depth = {
		TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
	};
	static const VkPipelineColorBlendAttachmentState target = { .colorWriteMask = ALL_COLORS };
	static const VkPipelineColorBlendStateCreateInfo blend = {
		TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
		.attachmentCount = 1,
		.pAttachments = &target,
	};
	info->pVertexInputState = &input;
	info->pInputAssemblyState = assembly_for(stages);
	info->pTessellationState = &tessellation;
	info->pViewportState = &view;
	info->pRasterizationState = &rasterization;
	info->pMultisampleState = &multisample;
	info->pDepthStencilState = &depth;
	info->pColorBlendState = &blend;
}

void set_dynamic_state(VkCommandBuffer commands, VkShaderStageFlags stages)
{
	vkCmdSetViewportWithCount(commands, 1, &viewport);
	vkCmdSetScissorWithCount(commands, 1, &scissor);
	vkCmdSetPrimitiveTopology(commands, assembly_for(stages)->topology);
	vkCmdSetPrimitiveRestartEnable(commands, false);
	vkCmdSetRasterizerDiscardEnable(commands, false);
	vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
	vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
	vkCmdSetDepthTestEnable(commands, false);
	vkCmdSetDepthWriteEnable(commands, false);
	vkCmdSetDepthBiasEnable(commands, false);
	vkCmdSetDepthBoundsTestEnable(commands, false);
	vkCmdSetStencilTestEnable(commands, false);
	look_up(vkCmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
	look_up(vkCmdSetPatchControlPointsEXT)(commands, PATCH_POINTS);
	look_up(vkCmdSetTessellationDomainOriginEXT)(commands,
						     VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT);
	look_up(vkCmdSetRasterizationStreamEXT)(commands, 0);
	look_up(vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
	look_up(vkCmdSetDepthClampEnableEXT)(commands, false);
	look_up(vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
	look_up(vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){ 1 });
	look_up(vkCmdSetAlphaToCoverageEnableEXT)(commands, false);
	look_up(vkCmdSetAlphaToOneEnableEXT)(commands, false);
	look_up(vkCmdSetLogicOpEnableEXT)(commands, false);
	look_up(vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &(VkBool32){ false });
	look_up(vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &(VkColorComponentFlags){ ALL_COLORS });
}
