import { VOID } from '../semantics/types.ts';
import type * as ast from './ast.ts';
import type { SourceFile } from './source-file.ts';
import { StatementParser } from './statement-parser.ts';

// prettier-ignore
const ENABLE_EXTENSIONS = [
  'f16', 'clip_distances', 'dual_source_blending', 'subgroups', 'primitive_index', 'subgroup_size_control',
  'atomic_vec2u_min_max',
];

// prettier-ignore
const LANGUAGE_EXTENSIONS = [
  'readonly_and_readwrite_storage_textures', 'packed_4x8_integer_dot_product', 'unrestricted_pointer_parameters',
  'pointer_composite_access', 'uniform_buffer_standard_layout', 'subgroup_id', 'subgroup_uniformity',
  'texture_and_sampler_let', 'texture_formats_tier1', 'linear_indexing', 'immediate_address_space', 'fragment_depth',
  'buffer_view', 'swizzle_assignment', 'atomic_vec2u_min_max',
];

/** Parses a whole module. Throws an `InputError` at the first syntax error. */
export function parseTranslationUnit(file: SourceFile): ast.TranslationUnit {
  return new ModuleParser(file).parseModule();
}

/** The grammar of directives and module-scope declarations. */
class ModuleParser extends StatementParser {
  parseModule(): ast.TranslationUnit {
    this.parseDirectives();
    const declarations: ast.TranslationUnit['declarations'] = [];
    while (!this.isAt('end')) {
      if (this.acceptToken(';')) continue;
      this.references = [];
      const declaration = this.parseDeclaration();
      declaration.references = this.references;
      declarations.push(declaration);
      if (declaration.kind === 'const_assert') continue;
      const { name, nameSpan } = declaration;
      if (name.global) throw this.file.createError(nameSpan, `redeclaration of '${name.text}'`);
      name.global = declaration;
    }
    return { file: this.file, extensions: this.extensions, filters: this.filters, declarations };
  }

  private isAtDirective(): boolean {
    return this.isAt('enable') || this.isAt('requires') || this.isAt('diagnostic');
  }

  private parseDirectives(): void {
    const filters: ast.Attribute[] = [];
    while (this.isAtDirective()) {
      const { kind, start, end } = this.consumeToken();
      if (kind === 'diagnostic')
        filters.push({ name: kind, start, end, operands: [], words: this.parseWordArguments() });
      else this.parseExtensionList(kind === 'enable' ? ENABLE_EXTENSIONS : LANGUAGE_EXTENSIONS);
      this.expectToken(';');
    }
    if (this.extensions.has('subgroup_size_control')) this.extensions.add('subgroups');
    this.addFilters(filters, { start: 0, end: Infinity });
  }

  private parseExtensionList(supported: string[]): void {
    do {
      const { token } = this;
      const name = this.parseWord();
      if (!supported.includes(name)) {
        throw this.file.createError(token, `unsupported extension '${name}'; expected one of ${supported.join(', ')}`);
      }
      this.extensions.add(name);
    } while (this.acceptToken(',') && !this.isAt(';'));
  }

  private parseDeclaration(): ast.GlobalDeclaration | ast.ConstAssert {
    const attributes = this.parseAttributes();
    const { kind } = this.token;
    if (kind === 'fn') return this.parseFunction(attributes);
    if (kind === 'var' || kind === 'override' || kind === 'const') {
      const variable = this.parseVariable(kind, attributes);
      variable.isGlobal = true;
      this.expectToken(';');
      return variable;
    }
    if (this.isAtDirective()) throw this.file.createError(this.token, 'directives must precede all declarations');
    if (kind !== 'struct' && kind !== 'alias' && kind !== 'const_assert') throw this.createSyntaxError('a declaration');
    if (attributes.length > 0) throw this.file.createError(attributes[0]!, `attributes are not valid on '${kind}'`);
    if (kind === 'struct') return this.parseStruct();
    const declaration = kind === 'alias' ? this.parseAlias() : this.parseConstAssert();
    this.expectToken(';');
    return declaration;
  }

  private parseName(): Pick<ast.GlobalDeclaration, 'name' | 'nameSpan'> {
    const { name, start, end } = this.expectToken('identifier');
    return { name: name!, nameSpan: { start, end } };
  }

  private parseAlias(): ast.AliasDeclaration {
    const { start } = this.consumeToken();
    const { name, nameSpan } = this.parseName();
    this.expectToken('=');
    const declaredType = this.parseIdentifier();
    return { kind: 'alias', start, end: this.previousEnd, name, nameSpan, declaredType, references: [], type: VOID };
  }

  private parseStruct(): ast.StructDeclaration {
    const { start } = this.consumeToken();
    const { name, nameSpan } = this.parseName();
    const members: ast.StructDeclaration['members'] = [];
    this.expectToken('{');
    do {
      const attributes = this.parseAttributes();
      const member = this.parseName();
      this.expectToken(':');
      members.push({
        name: member.name.text,
        nameSpan: member.nameSpan,
        attributes,
        declaredType: this.parseIdentifier(),
      });
    } while (this.acceptToken(',') && !this.isAt('}'));
    if (!this.acceptToken('}')) throw this.createSyntaxError("',' or '}'");
    return { kind: 'struct', start, end: this.previousEnd, name, nameSpan, members, references: [], type: VOID };
  }

  // prettier-ignore
  private parseFunction(attributes: ast.Attribute[]): ast.FunctionDeclaration {
    const { start } = this.consumeToken();
    const { name, nameSpan } = this.parseName();
    const parameters: ast.Variable[] = [];
    this.expectToken('(');
    while (!this.isAt(')')) {
      parameters.push(this.parseVariable('parameter', this.parseAttributes()));
      if (!this.acceptToken(',')) break;
    }
    this.expectToken(')');
    const hasResult = this.acceptToken('->');
    const returnAttributes = hasResult ? this.parseAttributes() : [];
    const declaredType = hasResult ? this.parseIdentifier() : undefined;
    this.openScope();
    for (const parameter of parameters) this.declareLocal(parameter);
    const body = this.parseBlockInScope();
    this.closeScope();
    this.addFilters(attributes.filter((attribute) => attribute.name === 'diagnostic'), { start, end: body.end });
    return {
      kind: 'fn', start, end: body.end, name, nameSpan, attributes, parameters, declaredType, returnAttributes, body,
      references: [], type: VOID, stage: undefined, parameterInterfaces: [], returnInterface: undefined,
      calls: [], writes: [], reads: new Set(), discard: undefined,
    };
  }
}
