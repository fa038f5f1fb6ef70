// Declares the table $file, which lies in the sources folder, as the source $source.
// Its codes are of $codeSystem, unless a column says otherwise.
CALL noso.source.add($source, {file: $file, codeSystem: $codeSystem}, {replace: true});
