"""What the package raises."""


class Error(Exception):
    """The base of the others."""


class CompileError(Error):
    """The graph cannot be read, has errors, or does not build. The message is what the command line prints."""


class LaunchError(Error, ValueError):
    """The arguments do not fit the kernel, which was not called."""
