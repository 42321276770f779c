<?xml version="1.0" encoding="utf-8"?>
<Feature xmlns="http://www.sila-standard.org" SiLA2Version="1.0" FeatureVersion="1.0"
         Originator="org.silastandard" Category="core.commands" MaturityLevel="Verified">
  <Identifier>CancelController</Identifier><DisplayName>Cancel Controller</DisplayName>
  <Description>Cancels sorts. The move in flight finishes first.</Description>
  <Command>
    <Identifier>CancelCommand</Identifier><DisplayName>Cancel Command</DisplayName>
    <Description>Cancels a command's job. The command ends with the error Cancelled.</Description>
    <Observable>No</Observable>
    <Parameter>
      <Identifier>CommandExecutionUUID</Identifier><DisplayName>Command Execution UUID</DisplayName>
      <Description>The running command.</Description>
      <DataType><DataTypeIdentifier>UUID</DataTypeIdentifier></DataType>
    </Parameter>
    <DefinedExecutionErrors>
      <Identifier>InvalidCommandExecutionUUID</Identifier><Identifier>OperationNotSupported</Identifier>
    </DefinedExecutionErrors>
  </Command>
  <Command>
    <Identifier>CancelAll</Identifier><DisplayName>Cancel All</DisplayName>
    <Description>Cancels the job of every command that is running on this gateway.</Description>
    <Observable>No</Observable>
  </Command>
  <DataTypeDefinition>
    <Identifier>UUID</Identifier><DisplayName>UUID</DisplayName>
    <Description>Names one execution of a command.</Description>
    <DataType><Constrained>
      <DataType><Basic>String</Basic></DataType>
      <Constraints>
        <Length>36</Length>
        <Pattern>[0-9a-f]{8}\-[0-9a-f]{4}\-[0-9a-f]{4}\-[0-9a-f]{4}\-[0-9a-f]{12}</Pattern>
      </Constraints>
    </Constrained></DataType>
  </DataTypeDefinition>
  <DefinedExecutionError>
    <Identifier>InvalidCommandExecutionUUID</Identifier><DisplayName>Invalid Command Execution UUID</DisplayName>
    <Description>No such command is running.</Description>
  </DefinedExecutionError>
  <DefinedExecutionError>
    <Identifier>OperationNotSupported</Identifier><DisplayName>Operation Not Supported</DisplayName>
    <Description>The service does not allow it.</Description>
  </DefinedExecutionError>
</Feature>
