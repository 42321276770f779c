<?xml version="1.0" encoding="utf-8"?>
<Feature xmlns="http://www.sila-standard.org" SiLA2Version="1.0" FeatureVersion="2.0"
         Originator="org.silastandard" Category="core.commands" MaturityLevel="Verified">
  <Identifier>PauseController</Identifier><DisplayName>Pause Controller</DisplayName>
  <Description>Pauses and resumes sorts. The command stays running meanwhile.</Description>
  <Command>
    <Identifier>Pause</Identifier><DisplayName>Pause</DisplayName>
    <Description>Lets the move in flight finish, and starts no other.</Description>
    <Observable>No</Observable>
    <Parameter>
      <Identifier>CommandExecutionUUID</Identifier><DisplayName>Command Execution UUID</DisplayName>
      <Description>The running command.</Description>
      <DataType><DataTypeIdentifier>UUID</DataTypeIdentifier></DataType>
    </Parameter>
    <DefinedExecutionErrors>
      <Identifier>InvalidCommandExecutionUUID</Identifier><Identifier>InvalidCommandState</Identifier>
      <Identifier>OperationNotSupported</Identifier>
    </DefinedExecutionErrors>
  </Command>
  <Command>
    <Identifier>Resume</Identifier><DisplayName>Resume</DisplayName>
    <Description>Goes on with a paused job. The arm moves.</Description>
    <Observable>No</Observable>
    <Parameter>
      <Identifier>CommandExecutionUUID</Identifier><DisplayName>Command Execution UUID</DisplayName>
      <Description>The running command.</Description>
      <DataType><DataTypeIdentifier>UUID</DataTypeIdentifier></DataType>
    </Parameter>
    <DefinedExecutionErrors>
      <Identifier>InvalidCommandExecutionUUID</Identifier><Identifier>InvalidCommandState</Identifier>
      <Identifier>OperationNotSupported</Identifier>
    </DefinedExecutionErrors>
  </Command>
  <Property>
    <Identifier>PausedCommands</Identifier><DisplayName>Paused Commands</DisplayName>
    <Description>The commands whose jobs are paused.</Description>
    <Observable>Yes</Observable>
    <DataType><List><DataType><DataTypeIdentifier>UUID</DataTypeIdentifier></DataType></List></DataType>
  </Property>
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
    <Identifier>InvalidCommandState</Identifier><DisplayName>Invalid Command State</DisplayName>
    <Description>The job's or the arm's state does not allow it.</Description>
  </DefinedExecutionError>
  <DefinedExecutionError>
    <Identifier>OperationNotSupported</Identifier><DisplayName>Operation Not Supported</DisplayName>
    <Description>The service does not allow it.</Description>
  </DefinedExecutionError>
</Feature>
