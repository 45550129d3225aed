"""Numba's compiler, without the work that is wasted on a function that is only ever inlined.

Numba optimises every function, with all that it calls, and turns it into machine code. A search nests its kernels, so
the innermost would be compiled again at every level. Here a kernel stays in LLVM's intermediate representation, and
only the entry point that inlines it is optimised and becomes machine code.

This file overrides three private methods of Numba. If an upgrade breaks it, take `pipeline_class` out of
`compiling.KERNEL_OPTIONS`: the results stay the same, and compiling takes about 60% longer.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import cpu_target


class KernelCompiler(Compiler):  # type: ignore[misc]
    """Compiles a function that only other compiled code can call."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Holds a kernel's intermediate representation, for its callers to link."""

    def _optimize_functions(self, module: Any) -> None:
        """Tidy the kernel once, before it is copied into its callers. Numba would start afresh for each declaration."""
        passes, builder = self.codegen._function_pass_manager()
        for function in module.functions:
            if not function.is_declaration:
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """Leave that to the entry point."""

    def _finalize_final_module(self) -> None:
        """Load no code, but only the global variables in which Numba notes each function's Python objects."""
        variables = self.create_ir_module(self.name)
        for variable in self._final_module.global_variables:
            if variable.linkage == binding.Linkage.common:
                cpu_target.target_context.declare_env_global(variables, variable.name)
        self.codegen._add_module(binding.parse_assembly(str(variables)))
        self._finalized = True
