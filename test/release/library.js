// What a build exports: its values, and its types with their fields, methods and literal values.
// The error codes are the values of the type ErrorCode, and the actor's request is StepRequest.
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";

export async function librarySurface(root, types) {
  const library = await import(pathToFileURL(join(root, "dist/index.mjs")));
  const offers = { "runtime exports": Object.keys(library).filter((name) => library[name]) };
  const requires = {};

  const options = { module: ts.ModuleKind.NodeNext, lib: ["lib.es2023.d.ts"], types: [] };
  // No dependency's types show through the library, and reading them would take seconds.
  const fileExists = (file) =>
    !relative(root, file).includes("node_modules") && ts.sys.fileExists(file);
  const host = Object.assign(ts.createCompilerHost(options), { fileExists });
  const program = ts.createProgram([types], { ...options, strict: true }, host);
  const checker = program.getTypeChecker();
  const isPublic = ({ name, declarations = [] }) =>
    !name.startsWith("#") &&
    declarations.some(
      (node) =>
        !program.isSourceFileDefaultLibrary(node.getSourceFile()) &&
        !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier) &&
        !ts.getJSDocTags(node).some(({ tagName }) => tagName.text === "internal"),
    );

  /** Gives names such as `files[].path`, `status=active` and `run(argument 1)`. */
  function namesIn(type, path, outer) {
    if (outer.includes(type)) return [];
    const inner = (part, partPath) => namesIn(part, partPath, [...outer, type]);
    if (type.isUnion()) return type.types.flatMap((part) => inner(part, path));
    if (type.isLiteral()) return [path ? `${path}=${type.value}` : String(type.value)];
    if (checker.isArrayType(type)) return inner(checker.getTypeArguments(type)[0], `${path}[]`);
    const parameters = type
      .getCallSignatures()
      .flatMap(({ parameters }) => parameters.map((_, at) => `${path}(argument ${at + 1})`));
    const members = type
      .getProperties()
      .filter(isPublic)
      .flatMap((member) => {
        const memberPath = path ? `${path}.${member.name}` : member.name;
        return [memberPath, ...inner(checker.getTypeOfSymbol(member), memberPath)];
      });
    return [...parameters, ...members];
  }

  /** Notes what a caller must pass: each required argument, and the required fields of each. */
  function noteRequired(place, type) {
    for (const { parameters } of type.getCallSignatures()) {
      requires[place] = parameters.flatMap((parameter, at) => [
        ...(checker.isOptionalParameter(parameter.valueDeclaration) ? [] : [`argument ${at + 1}`]),
        ...checker
          .getNonNullableType(checker.getTypeOfSymbol(parameter))
          .getProperties()
          .filter((field) => isPublic(field) && !(field.flags & ts.SymbolFlags.Optional))
          .map(({ name }) => `argument ${at + 1}.${name}`),
      ]);
    }
  }

  const entry = checker.getSymbolAtLocation(program.getSourceFile(types));
  for (const exported of checker.getExportsOfModule(entry)) {
    const isAlias = exported.flags & ts.SymbolFlags.Alias;
    const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
    if (!isPublic(symbol)) continue;
    const type =
      symbol.flags & ts.SymbolFlags.Type
        ? checker.getDeclaredTypeOfSymbol(symbol)
        : checker.getTypeOfSymbol(symbol);
    const place = `export ${exported.name}`;
    offers[place] = namesIn(type, "", []);
    // Regraft is the caller of an actor, so it may pass more than it used to.
    if (exported.name === "Actor") continue;
    noteRequired(place, type);
    for (const member of type.getProperties().filter(isPublic)) {
      noteRequired(`${place}.${member.name}`, checker.getTypeOfSymbol(member));
    }
  }
  return { offers, requires };
}
