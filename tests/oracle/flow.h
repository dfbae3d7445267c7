/* Follows a work-item through unoptimized code: its calls, its turns, and what its values come
 * from. */
#pragma once

#include <oclgrind/WorkItem.h>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

/** The loads that a value comes from, as the number of a set in `Origins`. 0 is the empty set. */
using Origin = uint32_t;

class Origins
{
	std::vector<std::set<int>> sets = { {} };
	std::map<std::set<int>, Origin> numbers = { { {}, 0 } };
	std::map<std::pair<Origin, Origin>, Origin> unions;

      public:
	const std::set<int> &loads(Origin origin) const
	{
		return sets[origin];
	}

	Origin of(const std::set<int> &loads)
	{
		auto [entry, is_new] = numbers.try_emplace(loads, sets.size());
		if (is_new)
			sets.push_back(loads);
		return entry->second;
	}

	void add(Origin &origin, Origin other)
	{
		if (!origin || !other || origin == other) {
			origin |= other;
			return;
		}
		auto [entry, is_new] = unions.try_emplace({ origin, other });
		if (is_new) {
			std::set<int> both = sets[origin];
			both.insert(sets[other].begin(), sets[other].end());
			entry->second = of(both);
		}
		origin = entry->second;
	}
};

/** Where the sides of a branch meet again, and the variables that any of them may set. */
struct Fork {
	const llvm::BasicBlock *join = nullptr;
	std::set<const llvm::AllocaInst *> variables;
};

/** What all work-items of a launch share. */
class Code
{
	std::map<const llvm::Function *, llvm::LoopInfo> loops;
	std::map<const llvm::BasicBlock *, Fork> forks;

	static llvm::Function &function_of(const llvm::BasicBlock *block)
	{
		return *const_cast<llvm::Function *>(block->getParent());
	}

	static void add_variable(Fork &fork, const llvm::Instruction &instruction)
	{
		auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
		auto *target =
			store ? llvm::getUnderlyingObject(store->getPointerOperand()) : nullptr;
		if (auto *variable = llvm::dyn_cast_or_null<llvm::AllocaInst>(target))
			fork.variables.insert(variable);
	}

      public:
	Origins origins;

	const llvm::Loop *loop_of(const llvm::BasicBlock *block)
	{
		auto [entry, is_new] = loops.try_emplace(block->getParent());
		if (is_new)
			entry->second.analyze(llvm::DominatorTree(function_of(block)));
		return entry->second.getLoopFor(block);
	}

	const Fork &fork_of(const llvm::BasicBlock *block)
	{
		auto [entry, is_new] = forks.try_emplace(block);
		Fork &fork = entry->second;
		if (!is_new)
			return fork;
		fork.join =
			llvm::PostDominatorTree(function_of(block))[block]->getIDom()->getBlock();
		std::set<const llvm::BasicBlock *> seen = { fork.join };
		std::vector<const llvm::BasicBlock *> ahead(succ_begin(block), succ_end(block));
		while (!ahead.empty()) {
			const llvm::BasicBlock *next = ahead.back();
			ahead.pop_back();
			if (!seen.insert(next).second)
				continue;
			for (const llvm::Instruction &instruction : *next)
				add_variable(fork, instruction);
			ahead.insert(ahead.end(), succ_begin(next), succ_end(next));
		}
		return fork;
	}
};

class Flow
{
	struct Turn {
		const llvm::Loop *loop;
		size_t call_depth;
		uint32_t number;
	};

	/* A branch on loaded data whose sides have not met yet. */
	struct Guard {
		const Fork *fork;
		size_t call_depth;
		Origin origin;
	};

	Code &code;
	std::vector<Guard> guards;
	std::unordered_map<const llvm::Value *, Origin> values;
	std::unordered_map<size_t, Origin> private_words;
	const llvm::BasicBlock *previous_block = nullptr;
	bool has_branched = false;
	/* Of what the current instruction has loaded, and of the guards that end at this block. */
	Origin loaded = 0, joined = 0;

	Origin origin_of(const llvm::Value *value) const
	{
		auto found = values.find(value);
		return found == values.end() ? 0 : found->second;
	}

	void count_turn(const llvm::BasicBlock *block)
	{
		while (!turns.empty() && turns.back().call_depth == calls.size() &&
		       !turns.back().loop->contains(block))
			turns.pop_back();
		const llvm::Loop *loop = code.loop_of(block);
		if (!loop || loop->getHeader() != block)
			return;
		if (!turns.empty() && turns.back().loop == loop)
			turns.back().number++;
		else
			turns.push_back({ loop, calls.size(), 0 });
	}

	/* Lanes on one side of a branch agree on it. It tells them apart only once they meet. */
	void end_guards(const oclgrind::WorkItem *item, const llvm::BasicBlock *block)
	{
		joined = 0;
		for (; !guards.empty() && guards.back().fork->join == block; guards.pop_back()) {
			Origin origin = guards.back().origin;
			code.origins.add(joined, origin);
			for (const llvm::AllocaInst *variable : guards.back().fork->variables) {
				size_t start = item->getOperand(variable).getPointer();
				size_t bytes = oclgrind::getTypeSize(variable->getAllocatedType());
				for (size_t at = start; at < start + bytes; at += 4)
					code.origins.add(private_words[at / 4], origin);
			}
		}
	}

	void branch(const llvm::Instruction *instruction)
	{
		has_branched = true;
		previous_block = instruction->getParent();
		Origin origin = origin_of(instruction->getOperand(0));
		if (!origin)
			return;
		const Fork *fork = &code.fork_of(previous_block);
		if (guards.empty() || guards.back().fork != fork)
			guards.push_back({ fork, calls.size(), 0 });
		code.origins.add(guards.back().origin, origin);
	}

	void leave(const llvm::ReturnInst *exit)
	{
		while (!turns.empty() && turns.back().call_depth == calls.size())
			turns.pop_back();
		while (!guards.empty() && guards.back().call_depth == calls.size())
			guards.pop_back();
		if (calls.empty())
			return;
		values[calls.back()] = origin_of(exit->getReturnValue());
		calls.pop_back();
	}

      public:
	std::vector<const llvm::CallInst *> calls;
	std::vector<Turn> turns;

	explicit Flow(Code &code) : code(code)
	{
	}

	/** Call this first for each event of an instruction. */
	void reach(const oclgrind::WorkItem *item, const llvm::Instruction *instruction)
	{
		if (!std::exchange(has_branched, false))
			return;
		count_turn(instruction->getParent());
		end_guards(item, instruction->getParent());
	}

	/** What decides whether the work-item is here. */
	Origin guard() const
	{
		Origin origin = 0;
		for (const Guard &open : guards)
			code.origins.add(origin, open.origin);
		return origin;
	}

	Origin address_origin(const llvm::Instruction *instruction, bool is_store) const
	{
		if (auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(instruction))
			return origin_of(is_store ? copy->getRawDest() : copy->getRawSource());
		auto *call = llvm::dyn_cast<llvm::CallInst>(instruction);
		if (!call)
			return origin_of(llvm::getLoadStorePointerOperand(instruction));
		/* vload and vstore end with an index and a pointer. */
		llvm::StringRef name = call->getCalledFunction()->getName();
		bool has_index = name.contains("vload") || name.contains("vstore");
		Origin origin =
			has_index ? origin_of(call->getArgOperand(call->arg_size() - 2)) : 0;
		for (const llvm::Use &argument : call->args())
			if (argument->getType()->isPointerTy())
				code.origins.add(origin, origin_of(argument));
		return origin;
	}

	void load(Origin origin)
	{
		code.origins.add(loaded, origin);
	}

	void access_private(const llvm::Instruction *instruction, size_t address, size_t bytes,
			    bool is_store)
	{
		auto *store = llvm::dyn_cast<llvm::StoreInst>(instruction);
		Origin origin = origin_of(llvm::getLoadStorePointerOperand(instruction));
		code.origins.add(origin, store ? origin_of(store->getValueOperand()) : loaded);
		for (size_t at = address; at < address + bytes; at += 4)
			if (is_store)
				private_words[at / 4] = origin;
			else
				code.origins.add(origin, private_words[at / 4]);
		if (!is_store)
			load(origin);
	}

	void execute(const llvm::Instruction *instruction)
	{
		Origin origin = std::exchange(loaded, 0);
		auto *call = llvm::dyn_cast<llvm::CallInst>(instruction);
		const llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
		if (callee && !callee->isDeclaration()) {
			for (const llvm::Argument &parameter : callee->args())
				values[&parameter] =
					origin_of(call->getArgOperand(parameter.getArgNo()));
			calls.push_back(call);
		} else if (auto *exit = llvm::dyn_cast<llvm::ReturnInst>(instruction)) {
			leave(exit);
		} else if (instruction->isTerminator()) {
			branch(instruction);
		} else if (auto *phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
			origin = origin_of(phi->getIncomingValueForBlock(previous_block));
			code.origins.add(origin, joined);
			values[instruction] = origin;
		} else if (!instruction->getType()->isVoidTy()) {
			for (const llvm::Use &operand : instruction->operands())
				code.origins.add(origin, origin_of(operand));
			values[instruction] = origin;
		}
	}
};
