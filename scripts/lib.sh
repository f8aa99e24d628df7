# Sourced by the scripts: the project's root, its folder of tools, and installers.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
mkdir -p "$tools/bin"
export PATH=$tools/bin:$PATH

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

# installed NAME PIN succeeds when mark NAME PIN has run, so a changed pin installs again.
installed() { [ "$(cat "$tools/$1.pin" 2>/dev/null)" = "$2" ]; }
mark() { printf '%s\n' "$2" >"$tools/$1.pin"; }

# conda_tool PROGRAM SPEC installs SPEC from conda-forge and links PROGRAM into .tools/bin.
conda_tool() {
	installed "$1" "$2" && return
	have micromamba || return 1
	say "installing $2"
	rm -rf "$tools/conda/$1"
	micromamba create -q -y -r "$tools/conda/root" -p "$tools/conda/$1" --override-channels -c conda-forge "$2" >&2 || return 1
	ln -sfn "../conda/$1/bin/$1" "$tools/bin/$1"
	mark "$1" "$2"
}

# provide PROGRAM SPEC PACKAGE takes conda-forge's SPEC, else the machine's program, else Debian's PACKAGE.
# Without any of these the tests that need it skip, except in CI, where they fail.
provide() {
	conda_tool "$1" "$2" && return
	if ! have "$1" && have apt-get && [ "$(id -u)" = 0 ]; then
		say "installing $3"
		apt-get update -qq >&2 && apt-get install -y -qq "$3" >&2
	fi
	if ! have "$1"; then
		say "$1 cannot be installed without micromamba or root, so the tests that need it will skip"
	elif [ ! -x "$tools/bin/$1" ]; then
		ln -sfn "$(command -v "$1")" "$tools/bin/$1"
	fi
}

# npm_tool NAME SPEC installs SPEC into .tools/npm/NAME, off the PATH.
npm_tool() {
	installed "npm-$1" "$2" && return
	say "installing $2"
	rm -rf "$tools/npm/$1"
	mkdir -p "$tools/npm/$1"
	echo '{"private": true}' >"$tools/npm/$1/package.json"
	npm install --prefix "$tools/npm/$1" --no-audit --no-fund --no-package-lock --loglevel=error "$2" >&2
	mark "npm-$1" "$2"
}
