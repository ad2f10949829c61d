# shellcheck shell=bash
# Installs what Tenure needs, where it is missing. Sourced by the scripts beside it.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/tenure

build_packages=(
  adwaita-icon-theme build-essential fonts-cantarell gettext libadwaita-1-dev libarchive-dev
  libcairo2-dev libglib2.0-dev libgtk-4-dev libpango1.0-dev librsvg2-common libsqlite3-dev
  libxml2-dev libxml2-utils libzstd-dev meson ninja-build pkg-config
)
test_packages=(
  appstream at-spi2-core bash-completion bubblewrap chromium clang-format clang-tidy dbus
  desktop-file-utils git golang-go libglib2.0-bin man-db musl-tools python3-flake8 python3-gi
  gcc-mingw-w64-x86-64-win32 locales wine wine64
  python3-jsonschema python3-mypy python3-pytest shared-mime-info shellcheck xdotool xvfb zsh
)

install_for_build() {
  install_packages "${build_packages[@]}"
  provide_sdk
}

install_for_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  provide_sdk
  provide_test_runtimes
  provide_windows_runtimes
  provide_gcdump
  provide_speedscope
}

say() {
  echo "tenure: $*" >&2
}

has() {
  command -v "$1" >/dev/null
}

# On a system without apt, Meson names whatever is missing.
install_packages() {
  has apt-get || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Fills a folder of the cache with conda-forge's packages, once.
install_from_conda() {
  local folder=$cache_dir/$1
  shift
  [[ -s $folder/conda-meta/history ]] && return 0
  has micromamba || return 1
  say "installing $* in $folder"
  rm -rf "$folder"
  micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 </dev/null
}

has_sdk() {
  has dotnet && [[ -n $(dotnet --list-sdks) ]]
}

provide_sdk() {
  has_sdk && return 0
  if install_from_conda dotnet-10 dotnet-sdk=10 dotnet-aspnetcore=10; then
    export DOTNET_ROOT=$cache_dir/dotnet-10/lib/dotnet
    export PATH=$DOTNET_ROOT:$PATH
  else
    say "no .NET SDK was found. Tenure opens files without it; to record programs and try the" \
      "sample, install it from https://dotnet.microsoft.com/download"
  fi
}

# Lays out NuGet's runtime pack as an installation, with the SDK's host.
install_runtime_from_nuget() (
  version=$1
  root=$cache_dir/dotnet-${version%%.*}/lib/dotnet
  framework=$root/shared/Microsoft.NETCore.App/$version
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  say "installing .NET $version in $root"
  cat >"$scratch/download.csproj" <<PROJECT
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net\$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup>
  <ItemGroup><PackageDownload Include="Microsoft.NETCore.App.Runtime.linux-x64" Version="[$version]" /></ItemGroup>
</Project>
PROJECT
  dotnet restore "$scratch" --packages "$scratch/packages" --disable-build-servers -v q >&2 || exit
  pack=$scratch/packages/microsoft.netcore.app.runtime.linux-x64/$version/runtimes/linux-x64
  host=$(realpath "$(command -v dotnet)")
  mkdir -p "$framework" && cp "$pack"/lib/*/* "$pack"/native/* "$framework" &&
    cp -r "${host%/*}/host" "$host" "$root"
)

provide_gcdump() {
  export GCDUMP=${GCDUMP:-$cache_dir/tools/dotnet-gcdump}
  [[ -x $GCDUMP ]] ||
    { has_sdk && dotnet tool install --tool-path "$cache_dir/tools" dotnet-gcdump >&2; } ||
    say "dotnet-gcdump could not be installed, so its tests will be skipped"
}

provide_speedscope() {
  [[ -d $cache_dir/speedscope/node_modules/speedscope ]] ||
    { has npm && npm install --silent --prefix "$cache_dir/speedscope" speedscope@1.25.0 >&2; } ||
    say "speedscope could not be installed, so its test will be skipped"
}

provide_windows_runtimes() {
  local major
  for major in 8 9 10; do
    install_from_conda "dotnet-windows-$major" --platform win-64 --no-deps "dotnet-runtime=$major" ||
      say ".NET $major for Windows could not be installed, so its tests will be skipped"
  done
}

provide_test_runtimes() {
  local version major
  for version in 8.0.22 9.0.4 10.0.0; do
    major=${version%%.*}
    [[ -x $cache_dir/dotnet-$major/lib/dotnet/dotnet ]] && continue
    has dotnet && [[ $(dotnet --list-runtimes | tail -n 1) == "Microsoft.NETCore.App $major."* ]] &&
      continue
    install_from_conda "dotnet-$major" "dotnet-runtime=$major" ||
      { has_sdk && install_runtime_from_nuget "$version"; } ||
      say ".NET $major could not be installed, so its tests will be skipped"
  done
  install_from_conda dotnet-6 dotnet-runtime=6 ||
    say ".NET 6 could not be installed, so the test that it is refused will be skipped"
  install_from_conda powershell powershell ||
    say "PowerShell could not be installed, so its test will be skipped"
}

# The oldest glibc that tenure-collect's archive runs on, for linux-x64 or linux-arm64.
provide_sysroot() {
  local -A platforms=([linux-x64]=linux-64 [linux-arm64]=linux-aarch64)
  install_from_conda "sysroot-$1" "sysroot_${platforms[$1]}=2.28"
}

# Builds in the folder $1, from the checkout's top, and shows the output only if that fails.
build() {
  local folder=$1 log
  shift
  [[ $folder == /* ]] || folder=$source_dir/$folder
  if [[ ! -f $folder/build.ninja ]]; then
    say "building; this takes a minute or two the first time"
    log=$(meson setup "$folder" "$source_dir" "$@" 2>&1) || { echo "$log" >&2 && return 1; }
  elif has_sdk && [[ -d $folder/data && ! -f $folder/data/sample/Shop.dll ]]; then
    meson setup --reconfigure "$folder" "$source_dir" >/dev/null
  fi
  log=$(ninja -C "$folder" 2>&1) || { echo "$log" >&2 && return 1; }
}
