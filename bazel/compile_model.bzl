"""The rule behind the macros: it runs tfcc for the target of the C toolchain."""

load("@rules_cc//cc:defs.bzl", "cc_common")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain")

def _model_path(files):
    """The SavedModel's own file, or the one file or folder."""
    for file in files:
        if file.basename in ["saved_model.pb", "saved_model.pbtxt"]:
            return file.path
    if len(files) != 1:
        fail("the model must be one file, or the files of a SavedModel, with its saved_model.pb")
    return files[0].path

def _checkpoint_flags(files):
    indices = [file.path for file in files if file.extension == "index"]
    if files and len(indices) != 1:
        fail("freeze_checkpoint must list a checkpoint's .index file, and its .data files")
    return ["--checkpoint=" + path[:-len(".index")] for path in indices]

def _compiler(ctx, toolchain):
    """The command, and the environment, with which the toolchain compiles C."""
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )
    action = {"feature_configuration": features, "action_name": "c-compile"}
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.conlyopts,
    )
    flags = cc_common.get_memory_inefficient_command_line(variables = variables, **action)
    environment = cc_common.get_environment_variables(variables = variables, **action)
    return [cc_common.get_tool_for_action(**action)] + list(flags), environment

def _compile_model(ctx):
    toolchain = find_cc_toolchain(ctx)
    compiler, environment = _compiler(ctx, toolchain)
    model = _model_path(ctx.files.model)
    arguments = [
        ctx.expand_location(argument, ctx.attr.data).replace("{model}", model)
        for argument in ctx.attr.arguments
    ] + _checkpoint_flags(ctx.files.checkpoint)
    how = [ctx.file._tfcc.path, ctx.attr.command, ctx.attr.triple_flag, ctx.attr.features_flag]
    ctx.actions.run(
        executable = ctx.executable._for_toolchain,
        arguments = how + compiler + ["--end-of-compiler"] + arguments,
        inputs = depset(
            ctx.files.model + ctx.files.checkpoint + ctx.files.data + [ctx.file._tfcc],
            transitive = [toolchain.all_files],
        ),
        outputs = ctx.outputs.outs,
        env = dict({"PATH": "/usr/bin:/bin"}, **environment),
        mnemonic = "Tfcc",
        progress_message = "Compiling the model " + model,
    )

compile_model = rule(
    implementation = _compile_model,
    attrs = {
        "arguments": attr.string_list(doc = "tfcc's. {model} stands for the model's path."),
        "checkpoint": attr.label_list(allow_files = True),
        "command": attr.string(doc = "tfcc's first word, if it has one."),
        "data": attr.label_list(allow_files = True),
        "features_flag": attr.string(doc = "Passes the toolchain's CPU features, unless empty."),
        "model": attr.label_list(allow_files = True),
        "outs": attr.output_list(),
        "triple_flag": attr.string(doc = "Passes its triple. If empty, the toolchain is not asked."),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_for_toolchain": attr.label(
            default = Label("//:for_toolchain.sh"),
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
        "_tfcc": attr.label(default = Label("//:bin/tfcc"), allow_single_file = True, cfg = "exec"),
    },
    fragments = ["cpp"],
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)
