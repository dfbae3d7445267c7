/*
 * A plugin for Oclgrind. For the first launches of each kernel, it appends a line of JSON to
 * launches.jsonl, with the launch's arguments, its work, and the addresses of each access.
 */
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/Program.h>
#include <oclgrind/WorkGroup.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <unordered_set>

#include "flow.h"
#include "site.h"

using namespace oclgrind;
using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

namespace
{
constexpr unsigned LAUNCHES_PER_KERNEL = 3;

enum Kind {
	LOAD,
	STORE,
	ATOMIC
};
const char *const KIND_NAMES[] = { "load", "store", "atomic" };

Array triple(Size3 size)
{
	return Array(std::vector{ size.x, size.y, size.z });
}

Array position(const llvm::DebugLoc &at)
{
	return Array(std::vector{ at ? at.getLine() : 0, at ? at.getCol() : 0 });
}

/* Oclgrind inlines some functions even without optimization. */
void add_inlined_calls(Array &lines, const llvm::Instruction *instruction)
{
	const llvm::DILocation *at = instruction->getDebugLoc();
	while (at && (at = at->getInlinedAt()))
		lines.push_back(at->getLine());
}

/*
 * The offset and size of what is meant. Without optimization, a whole vector is loaded for one
 * component, and is loaded and stored to set one.
 */
std::pair<size_t, size_t> meant_bytes(const llvm::Instruction *instruction, size_t bytes)
{
	using namespace llvm::PatternMatch;
	uint64_t index;
	auto get = m_ExtractElt(m_Specific(instruction), m_ConstantInt(index));
	auto set = m_InsertElt(m_Load(m_Value()), m_Value(), m_ConstantInt(index));
	const llvm::Value *user = instruction->hasOneUse() ? instruction->user_back() : nullptr;
	if (user && match(user, set) && instruction->getType()->isVectorTy())
		return { 0, 0 };
	const llvm::Value *part = nullptr;
	if (user && match(user, get))
		part = user;
	else if (match(instruction, m_Store(set, m_Value())))
		part = instruction->getOperand(0);
	size_t size = part ? part->getType()->getScalarSizeInBits() / 8 : bytes;
	return { part ? index * size : 0, size };
}

/* The same in every build of a program. */
std::string name_of(const llvm::Instruction *instruction)
{
	const llvm::Function *function = instruction->getFunction();
	auto all = llvm::instructions(function);
	auto found = llvm::find_if(all, [&](auto &other) { return &other == instruction; });
	return function->getName().str() + "+" + std::to_string(std::distance(all.begin(), found));
}

/* As cl_launch.c reads it. */
std::string argument_text(const Kernel *kernel, unsigned index, const TypedValue &value)
{
	size_t bytes = size_t{ value.size } * value.num;
	llvm::StringRef type = kernel->getArgumentTypeName(index);
	if (type.startswith("image") || type == "sampler_t")
		return "image:";
	switch (kernel->getArgumentAddressQualifier(index)) {
	case CL_KERNEL_ARG_ADDRESS_LOCAL:
		return "local:" + std::to_string(bytes);
	case CL_KERNEL_ARG_ADDRESS_PRIVATE:
		return "value:" + llvm::toHex(llvm::ArrayRef(value.data, bytes));
	default:
		return value.getPointer() ? "buffer:" : "null:";
	}
}

Array arguments_of(const Kernel *kernel)
{
	std::vector<std::string> texts(kernel->getNumArguments());
	for (auto entry = kernel->values_begin(); entry != kernel->values_end(); entry++)
		if (auto *argument = llvm::dyn_cast<llvm::Argument>(entry->first))
			texts[argument->getArgNo()] =
				argument_text(kernel, argument->getArgNo(), entry->second);
	return Array(texts);
}

unsigned flops_of(const llvm::Instruction *instruction)
{
	const llvm::Type *type = instruction->getType();
	if (!type->isFPOrFPVectorTy())
		return 0;
	auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
	unsigned count = vector ? vector->getNumElements() : 1;
	if (instruction->isBinaryOp())
		return count;
	auto *call = llvm::dyn_cast<llvm::CallInst>(instruction);
	llvm::StringRef name = call ? call->getCalledFunction()->getName() : "";
	bool is_fused = name.startswith("llvm.fmuladd") || name.startswith("_Z3mad") ||
			name.startswith("_Z3fma");
	return is_fused ? 2 * count : 0;
}

/* All that is known of one launch. */
class Launch
{
	struct Access {
		Object description;
		Site site;
		Origin itself = 0, address = 0, guard = 0;
	};

	struct Item {
		Flow flow;
		/* The bytes that it has loaded, and those that it has stored. */
		std::unordered_set<size_t> touched[2];
	};

	const KernelInvocation *invocation;
	Code code;
	std::map<std::tuple<std::vector<const llvm::CallInst *>, const void *, bool, Kind>, int>
		numbers;
	std::vector<Access> accesses;
	std::vector<Item> items;
	uint64_t flops = 0, asked_bytes[2] = {}, distinct_bytes[2] = {};

	size_t index_of(const WorkItem *item) const
	{
		Size3 id = item->getLocalID(), size = invocation->getLocalSize();
		return id.x + size.x * (id.y + size.y * id.z);
	}

	Access &access_of(const Flow &flow, const llvm::Instruction *instruction, bool is_local,
			  Kind kind, size_t bytes)
	{
		auto [entry, is_new] = numbers.try_emplace(
			{ flow.calls, instruction, is_local, kind }, accesses.size());
		if (!is_new)
			return accesses[entry->second];
		std::string name = KIND_NAMES[kind] + std::string(is_local ? " local " : " ");
		Array callers, loops;
		for (const llvm::CallInst *call : flow.calls) {
			callers.push_back(position(call->getDebugLoc()).front());
			add_inlined_calls(callers, call);
			name += name_of(call) + " ";
		}
		add_inlined_calls(callers, instruction);
		for (const auto &turn : flow.turns) {
			auto range = turn.loop->getLocRange();
			loops.push_back(
				Array{ position(range.getStart()), position(range.getEnd()) });
		}
		Access &access = accesses.emplace_back();
		access.itself = code.origins.of({ entry->second });
		access.description = Object{
			{ "name", name + name_of(instruction) },
			{ "position", position(instruction->getDebugLoc()) },
			{ "callers", std::move(callers) },
			{ "loops", std::move(loops) },
			{ "kind", KIND_NAMES[kind] },
			{ "is_local", is_local },
			{ "bytes", bytes },
		};
		return access;
	}

	void count_bytes(Item &item, const llvm::Instruction *instruction, Kind direction,
			 size_t address, size_t bytes)
	{
		asked_bytes[direction] += bytes;
		auto [offset, size] = meant_bytes(instruction, bytes);
		for (size_t at = address + offset; at < address + offset + size; at++)
			distinct_bytes[direction] += item.touched[direction].insert(at).second;
	}

	Object describe(Access &access)
	{
		access.site.end_launch();
		Array threads, moves;
		for (const auto &[thread, count] : access.site.threads) {
			const auto &[turns, column, addresses] = thread;
			Array lanes;
			for (int64_t address : addresses)
				lanes.push_back(address == Site::INACTIVE ? Value(nullptr)
									  : address);
			threads.push_back(Array{ count, Array(turns), column, std::move(lanes) });
		}
		for (size_t i = 0; i < access.description.getArray("loops")->size(); i++) {
			std::optional<bool> has_moved = access.site.moves[i];
			moves.push_back(has_moved ? Value(*has_moved) : nullptr);
		}
		Object result = access.description;
		result["threads"] = std::move(threads);
		result["moves"] = std::move(moves);
		result["item_counts"] = Array(access.site.item_counts);
		result["address_loads"] = Array(code.origins.loads(access.address));
		result["is_guarded"] = access.guard != 0;
		return result;
	}

      public:
	explicit Launch(const KernelInvocation *invocation) : invocation(invocation)
	{
	}

	void begin_group()
	{
		Size3 size = invocation->getLocalSize();
		for (size_t i = 0; i < size.x * size.y * size.z; i++)
			items.push_back({ Flow(code), {} });
	}

	size_t row_items() const
	{
		Size3 size = invocation->getLocalSize();
		return size.x > 1 ? size.x : size.y > 1 ? size.y : size.z;
	}

	void end_group()
	{
		for (Access &access : accesses)
			access.site.end_group(row_items());
		items.clear();
	}

	void execute(const WorkItem *work_item, const llvm::Instruction *instruction)
	{
		Flow &flow = items[index_of(work_item)].flow;
		flow.reach(work_item, instruction);
		flow.execute(instruction);
		flops += flops_of(instruction);
	}

	void access(const Memory *memory, const WorkItem *work_item, size_t address, size_t bytes,
		    Kind kind)
	{
		Item &item = items[index_of(work_item)];
		Flow &flow = item.flow;
		const llvm::Instruction *instruction = work_item->getCurrentInstruction();
		flow.reach(work_item, instruction);
		if (memory->getAddressSpace() == AddrSpacePrivate)
			return flow.access_private(instruction, address, bytes, kind == STORE);

		bool is_local = memory->getAddressSpace() == AddrSpaceLocal;
		Access &access = access_of(flow, instruction, is_local, kind, bytes);
		code.origins.add(access.address, flow.address_origin(instruction, kind == STORE));
		code.origins.add(access.guard, flow.guard());
		if (kind != STORE)
			flow.load(access.itself);
		Turns turns;
		for (const auto &turn : flow.turns)
			turns.push_back(turn.number);
		access.site.add(turns, index_of(work_item), items.size(), address);
		for (Kind direction : { LOAD, STORE })
			if (!is_local && (kind == direction || kind == ATOMIC))
				count_bytes(item, instruction, direction, address, bytes);
	}

	Object describe()
	{
		Array sites;
		for (Access &access : accesses)
			sites.push_back(describe(access));
		const Kernel *kernel = invocation->getKernel();
		return Object{
			{ "kernel", kernel->getName() },
			{ "options", kernel->getProgram()->getBuildOptions() },
			{ "dimensions", invocation->getWorkDim() },
			{ "global_offset", triple(invocation->getGlobalOffset()) },
			{ "global_size", triple(invocation->getGlobalSize()) },
			{ "group_size", triple(invocation->getLocalSize()) },
			{ "row_items", row_items() },
			{ "arguments", arguments_of(kernel) },
			/* The least and the most that compiled code may do. */
			{ "flops", Array{ flops, flops } },
			{ "loaded_bytes", Array{ distinct_bytes[LOAD], asked_bytes[LOAD] } },
			{ "stored_bytes", Array{ distinct_bytes[STORE], asked_bytes[STORE] } },
			{ "sites", std::move(sites) },
		};
	}
};

class Observer : public Plugin
{
	std::map<std::string, unsigned> launch_counts;
	std::string program;
	std::unique_ptr<Launch> launch;

      public:
	using Plugin::Plugin;

	bool isThreadSafe() const override
	{
		return false;
	}

	void kernelBegin(const KernelInvocation *invocation) override
	{
		const Kernel *kernel = invocation->getKernel();
		const std::string &source = kernel->getProgram()->getSource();
		program = llvm::utohexstr(
			llvm::xxHash64(source + kernel->getProgram()->getBuildOptions()) >> 32,
			true);
		if (++launch_counts[program + kernel->getName()] > LAUNCHES_PER_KERNEL)
			return;
		std::ofstream(program + ".cl") << source;
		launch = std::make_unique<Launch>(invocation);
	}

	void kernelEnd(const KernelInvocation *) override
	{
		if (!launch)
			return;
		Object description = launch->describe();
		description["program"] = program;
		std::ofstream("launches.jsonl", std::ios::app)
			<< llvm::formatv("{0}\n", Value(std::move(description))).str();
		launch.reset();
	}

	void workGroupBegin(const WorkGroup *) override
	{
		/* Oclgrind then ends the launch, which would take hours, and the host goes on. */
		if (getenv("FULL_SIZE"))
			throw FatalError("nothing is executed at full size", __FILE__, __LINE__);
		if (launch)
			launch->begin_group();
	}

	void workGroupComplete(const WorkGroup *) override
	{
		if (launch)
			launch->end_group();
	}

	void instructionExecuted(const WorkItem *item, const llvm::Instruction *instruction,
				 const TypedValue &) override
	{
		if (launch)
			launch->execute(item, instruction);
	}

	void memoryLoad(const Memory *memory, const WorkItem *item, size_t address,
			size_t bytes) override
	{
		if (launch)
			launch->access(memory, item, address, bytes, LOAD);
	}

	void memoryStore(const Memory *memory, const WorkItem *item, size_t address, size_t bytes,
			 const uint8_t *) override
	{
		if (launch)
			launch->access(memory, item, address, bytes, STORE);
	}

	void memoryAtomicLoad(const Memory *memory, const WorkItem *item, AtomicOp, size_t address,
			      size_t bytes) override
	{
		if (launch)
			launch->access(memory, item, address, bytes, ATOMIC);
	}
};

std::map<Context *, Observer *> observers;
} // namespace

extern "C" bool initializePlugins(Context *context)
{
	context->registerPlugin(observers[context] = new Observer(context));
	return true;
}

extern "C" void releasePlugins(Context *context)
{
	context->unregisterPlugin(observers[context]);
	delete observers[context];
}
