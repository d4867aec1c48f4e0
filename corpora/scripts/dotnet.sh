#!/usr/bin/env bash
# Captures dotnet build (conda-forge: dotnet-sdk). The test frameworks come from NuGet,
# so the samples of dotnet test are imitated.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export DOTNET_CLI_HOME=$WORK DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
sdk=$(dotnet --version)
version "dotnet $sdk"
project Shop
capture dotnet/no-project 'dotnet build'
echo '<configuration><packageSources><clear /></packageSources></configuration>' >nuget.config
put Shop.csproj <<EOF
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net${sdk%%.*}.0</TargetFramework></PropertyGroup>
</Project>
EOF
put Cart.cs <<'EOF'
public class Cart
{
    public int Total() { int unused; return 0; }
}
EOF
capture dotnet/build-pass 'dotnet build'
put Report.cs <<'EOF'
public class Report
{
    public string Total() => new Cart().Total();
    public int Tax() => new Cart().Vat();
}
EOF
capture dotnet/build-errors 'dotnet build'

version 'VSTest 17'
test_run() {
    cat <<'EOF'
  Determining projects to restore...
  All projects are up-to-date for restore.
  Shop.Tests -> /home/dev/Shop/bin/Debug/net8.0/Shop.Tests.dll
Test run for /home/dev/Shop/bin/Debug/net8.0/Shop.Tests.dll (.NETCoreApp,Version=v8.0)
Microsoft (R) Test Execution Command Line Tool Version 17.8.0 (x64)
Copyright (c) Microsoft Corporation.  All rights reserved.

Starting test execution, please wait...
A total of 1 test files matched the specified pattern.
EOF
}
{
    test_run
    printf '  Passed Shop.Tests.CartTests.KeepsTotal(cents: %d) [< 1 ms]\n' $(seq 30)
    printf '\nTest Run Successful.\nTotal tests: 30\n     Passed: 30\n Total time: 0.8123 Seconds\n'
} | record dotnet/test-pass 'dotnet test --logger "console;verbosity=normal"' 0 docs
{
    test_run
    cat <<'EOF'
[xUnit.net 00:00:00.21]     Shop.Tests.CartTests.RoundsHalfUp [FAIL]
  Failed Shop.Tests.CartTests.RoundsHalfUp [4 ms]
  Error Message:
   Assert.Equal() Failure: Values differ
Expected: 1000
Actual:   999
  Stack Trace:
     at Shop.Tests.CartTests.RoundsHalfUp() in /home/dev/Shop/CartTests.cs:line 12
   at System.RuntimeMethodHandle.InvokeMethod(Object target, Void** arguments, Signature sig, Boolean isConstructor)
   at System.Reflection.MethodBaseInvoker.InvokeWithNoArgs(Object obj, BindingFlags invokeAttr)

Failed!  - Failed:     1, Passed:    30, Skipped:     0, Total:    31, Duration: 42 ms - Shop.Tests.dll (net8.0)
EOF
} | record dotnet/test-failure 'dotnet test' 1 docs
