<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
        "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
    <property name="charset" value="UTF-8"/>
    <module name="FileTabCharacter"/>
    <module name="NewlineAtEndOfFile"/>
    <module name="LineLength">
        <property name="max" value="120"/>
    </module>
    <module name="RegexpSingleline">
        <property name="format" value="\s+$"/>
        <property name="message" value="Trailing whitespace."/>
    </module>
    <module name="TreeWalker">
        <module name="AvoidStarImport"/>
        <module name="RedundantImport"/>
        <module name="UnusedImports"/>
        <module name="NeedBraces"/>
        <module name="OneStatementPerLine"/>
        <module name="EmptyStatement"/>
        <module name="EmptyCatchBlock"/>
        <module name="EqualsHashCode"/>
        <module name="StringLiteralEquality"/>
        <module name="ModifierOrder"/>
        <module name="UpperEll"/>
        <module name="TypeName"/>
        <module name="WhitespaceAfter"/>
        <module name="RegexpSinglelineJava">
            <property name="format" value="^(    )* {1,3}(if|for|while|try|return|throw|public|private|static)\b"/>
            <property name="ignoreComments" value="true"/>
            <property name="message" value="Indent by four spaces."/>
        </module>
    </module>
</module>
