// A Clang plugin that restates kernels in instructions that Oclgrind 21.10 handles. Oclgrind
// refuses the alias hints that inlining leaves, and its check for uninitialised values crashes on a
// swizzle that changes a vector's width, such as `box.zw`.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

namespace {

void move_lane_by_lane(llvm::ShuffleVectorInst& shuffle) {
  llvm::IRBuilder<> builder(&shuffle);
  const auto* source_type = llvm::cast<llvm::FixedVectorType>(shuffle.getOperand(0)->getType());
  const auto width = static_cast<int>(source_type->getNumElements());
  llvm::Value* result = llvm::Constant::getNullValue(shuffle.getType());
  std::uint64_t lane = 0;
  for (const int from : shuffle.getShuffleMask()) {
    if (from >= 0) {
      llvm::Value* value =
          builder.CreateExtractElement(shuffle.getOperand(from / width), from % width);
      result = builder.CreateInsertElement(result, value, lane);
    }
    ++lane;
  }
  shuffle.replaceAllUsesWith(result);
  shuffle.eraseFromParent();
}

/// Oclgrind stores the vector that a literal starts from before its lanes, and reports it if it is
/// undefined. A literal that sets every lane may as well start from zeros.
void start_literal_from_zeros(llvm::InsertElementInst& last) {
  llvm::SmallBitVector lanes(llvm::cast<llvm::FixedVectorType>(last.getType())->getNumElements());
  for (auto* step = &last; step != nullptr;
       step = llvm::dyn_cast<llvm::InsertElementInst>(step->getOperand(0))) {
    if (const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(2))) {
      lanes.set(static_cast<unsigned>(lane->getZExtValue()));
    }
    if (lanes.all() && llvm::isa<llvm::UndefValue>(step->getOperand(0))) {
      step->setOperand(0, llvm::Constant::getNullValue(last.getType()));
    }
  }
}

struct Restate : llvm::PassInfoMixin<Restate> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    // Keeping variables in registers speeds up the simulation, and moves no other memory access.
    llvm::PromotePass().run(function, analyses);
    for (llvm::Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (llvm::isa<llvm::NoAliasScopeDeclInst>(instruction)) {
        instruction.eraseFromParent();
      } else if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
        move_lane_by_lane(*shuffle);
      } else if (auto* insert = llvm::dyn_cast<llvm::InsertElementInst>(&instruction)) {
        start_literal_from_zeros(*insert);
      }
    }
    // Oclgrind knows `undef` as uninitialised, but not `poison`.
    for (llvm::Instruction& instruction : instructions(function)) {
      for (llvm::Use& operand : instruction.operands()) {
        if (llvm::isa<llvm::PoisonValue>(operand)) {
          operand = llvm::UndefValue::get(operand->getType());
        }
      }
    }
    return llvm::PreservedAnalyses::none();
  }

  // Names fixed by LLVM. NOLINTNEXTLINE(readability-identifier-naming)
  static bool isRequired() { return true; }
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "oclgrind_pass", "1", [](llvm::PassBuilder& builder) {
            builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, auto) {
              passes.addPass(llvm::createModuleToFunctionPassAdaptor(Restate()));
            });
          }};
}
