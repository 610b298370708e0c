/* LLVM's entry point for pass plug-ins, which only C++ can provide. */
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/ConstantMerge.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/RelLookupTableConverter.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "stages.h"

namespace
{

struct Mtcc : llvm::PassInfoMixin<Mtcc> {
	unsigned stages;

	explicit Mtcc(unsigned stages) : stages(stages)
	{
	}

	llvm::PreservedAnalyses
	run(llvm::Module &module, llvm::ModuleAnalysisManager &) const
	{
		if (const char *error = stages_run(stages, llvm::wrap(&module)))
			module.getContext().emitError(
			    llvm::Twine("mtcc: ") + error);
		return llvm::PreservedAnalyses::none();
	}

	/* Code that is compiled at -O0 is traced too. */
	static bool
	isRequired()
	{
		return true;
	}
};

/* These come after the last place for a plug-in, and change what is traced. */
void
finish_optimising(llvm::ModulePassManager &passes)
{
	if (!stages_serve_driver())
		return;
	passes.addPass(llvm::GlobalDCEPass());
	passes.addPass(llvm::ConstantMergePass());
	passes.addPass(llvm::RelLookupTableConverterPass());
}

/* The callbacks' later parameters differ between versions of LLVM. */
void
register_passes(llvm::PassBuilder &builder)
{
	builder.registerPipelineParsingCallback(
	    [](llvm::StringRef name, llvm::ModulePassManager &passes, auto) {
		    if (name != "mtcc" && name != "mtcc-early")
			    return false;
		    passes.addPass(
			Mtcc(name == "mtcc" ? STAGE_EARLY | STAGE_MAIN :
					      STAGE_EARLY));
		    return true;
	    });
	builder.registerPipelineStartEPCallback(
	    [](llvm::ModulePassManager &passes, auto...) {
		    passes.addPass(Mtcc(STAGE_EARLY));
	    });
	builder.registerOptimizerLastEPCallback(
	    [](llvm::ModulePassManager &passes, llvm::OptimizationLevel level,
		auto...) {
		    if (level != llvm::OptimizationLevel::O0)
			    finish_optimising(passes);
		    passes.addPass(Mtcc(STAGE_MAIN));
	    });
}

} // namespace

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo()
{
	return {LLVM_PLUGIN_API_VERSION, "mtcc", MTCC_VERSION, register_passes};
}
