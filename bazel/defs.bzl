"""Macros that compile a model into a cc_library, whose header is NAME.h.

The code is for the target of the C toolchain, unless the options name another. Where neither names
a CPU, the model chooses among several at run time.
"""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":compile_model.bzl", "compile_model")

_LIBM = select({str(Label("@platforms//os:windows")): [], "//conditions:default": ["-lm"]})

# How the names of cores and chips begin that imply their own target.
_MICROCONTROLLERS = (
    "cortex-m",
    "sifive-e",
    "generic-rv32",
    "apollo",
    "esp32",
    "imxrt",
    "nrf",
    "ra4",
    "rp2",
    "samd",
    "stm32",
)

def _as_list(value):
    return [value] if type(value) == type("") else value or []

def _last_value(options, name):
    """What the last `name VALUE` or `name=VALUE` gives, or None."""
    value = None
    for i, option in enumerate(options):
        if option == name and i + 1 < len(options):
            value = options[i + 1]
        elif option.startswith(name + "="):
            value = option[len(name) + 1:]
    return value

def _shared(attributes):
    return {key: attributes[key] for key in ["tags", "testonly"] if key in attributes}

def _library(name, code, linkopts = [], **kwargs):
    cc_library(name = name, srcs = [code], hdrs = [name + ".h"], linkopts = linkopts + _LIBM, **kwargs)

def tfcc_library(name, model, config = None, options = [], data = [], deps = [], **kwargs):
    """A model with tfcc's C interface.

    Args:
      name: the library's name, and the default prefix of its symbols.
      model: a GraphDef, or all the files of a SavedModel, as glob(["exported/**"]).
      config: a tf2xla.Config.
      options: tfcc's own. $(location LABEL) stands for a file of `data`.
      data: other files that tfcc reads, such as calibration data.
      deps: more libraries to link, such as BLIS.
      **kwargs: for cc_library.
    """
    emits_c = _last_value(options, "--emit") == "c"
    cpu = _last_value(options, "--cpu")
    is_microcontroller = cpu and cpu.lower().startswith(_MICROCONTROLLERS)
    names_machine = emits_c or is_microcontroller or _last_value(options, "--target")
    code = name + (".c" if emits_c else ".o")
    compile_model(
        name = name + "_compile",
        model = _as_list(model),
        data = data + _as_list(config),
        outs = [code, name + ".h"],
        arguments = ["{model}", "--quiet", "-o", "$(location %s)" % code] +
                    (["--config", "$(location %s)" % config] if config else []) +
                    (["--inline-weights"] if emits_c else []) + options,
        triple_flag = "" if names_machine else "--target",
        features_flag = "" if cpu else "--features",
        **_shared(kwargs)
    )
    if _last_value(options, "--threads"):
        deps = deps + [Label("//:runtime")]
    if "--blis" in options:
        deps = deps + [Label("//:blis")]
    _library(name, code, deps = deps, **kwargs)

# buildifier: disable=unused-variable
def tf_library(
        name,
        graph,
        config,
        cpp_class,
        freeze_checkpoint = None,
        tfcompile_flags = None,
        xla_flags = None,
        enable_xla_hlo_profiling = False,
        freeze_saver = None,
        tfcompile_tool = None,
        gen_test = True,
        gen_benchmark = True,
        gen_compiler_log = False,
        include_standard_runtime_deps = True,
        enable_tracemes = False,
        mlir_components = "None",
        debug_info = None,
        deps = None,
        copts = None,
        **kwargs):
    """TensorFlow's macro of this name, without TensorFlow: a model with tfcompile's C++ class.

    `freeze_checkpoint` is all the files of a checkpoint. The parameters from `freeze_saver` to
    `debug_info` have no effect, so there is no NAME_test and no NAME_benchmark.
    """
    flags = []
    for given in [xla_flags, tfcompile_flags]:
        flags += given.split(" ") if type(given) == type("") else given or []
    flags = [flag for flag in flags if flag]
    entry_point = "__xla_%s__%s" % (native.package_name(), name)
    code = name + "_tfcompile_function.o"
    compile_model(
        name = "gen_" + name,
        model = [graph],
        checkpoint = _as_list(freeze_checkpoint),
        data = [config],
        outs = [code, name + ".h"],
        command = "tfcompile",
        arguments = [
            "--graph={model}",
            "--config=$(location %s)" % config,
            "--cpp_class=" + cpp_class,
            "--entry_point=" + "".join([c if c.isalnum() else "_" for c in entry_point.elems()]),
            "--out_header=$(location %s.h)" % name,
            "--out_function_object=$(location %s)" % code,
            "--out_metadata_object=/dev/null",
            "--xla_hlo_profile=%s" % enable_xla_hlo_profiling,
        ] + flags,
        triple_flag = "" if _last_value(flags, "--target_triple") else "--target_triple",
        features_flag = "" if _last_value(flags, "--target_cpu") else "--target_features",
        **_shared(kwargs)
    )
    _library(name, code, deps = deps or [], copts = copts or [], **kwargs)
