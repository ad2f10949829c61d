// Makes a self-contained single file of a program, as `dotnet publish` does but without NuGet.
// Arguments: the SDK's singlefilehost, the framework's folder, the program, an empty folder.
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Microsoft.NET.HostModel.AppHost;
using Microsoft.NET.HostModel.Bundle;

string name = Path.GetFileNameWithoutExtension(args[2]);
string host = Path.Combine(args[3], "host"), settings = Path.Combine(args[3], "settings.json");
HostWriter.CreateAppHost(args[0], host, name + ".dll");
File.WriteAllText(settings, "{\"runtimeOptions\": {\"includedFrameworks\": [{\"name\": \"Microsoft.NETCore.App\", \"version\": \"10.0.0\"}]}}");
var files = Directory.GetFiles(args[1], "*.dll").Append(args[2])
    .Select(path => new FileSpec(path, Path.GetFileName(path)))
    .Append(new FileSpec(host, name))
    .Append(new FileSpec(settings, name + ".runtimeconfig.json"));
new Bundler(name, args[3], BundleOptions.None, OSPlatform.Linux, targetFrameworkVersion: new Version(10, 0)).GenerateBundle(files.ToList());
