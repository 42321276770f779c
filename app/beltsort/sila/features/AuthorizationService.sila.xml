<?xml version="1.0" encoding="utf-8"?>
<Feature xmlns="http://www.sila-standard.org" SiLA2Version="1.0" FeatureVersion="1.0"
         Originator="org.silastandard" Category="core" MaturityLevel="Draft">
  <Identifier>AuthorizationService</Identifier><DisplayName>Authorization Service</DisplayName>
  <Description>Passes each caller's token on to the service.</Description>
  <Metadata>
    <Identifier>AccessToken</Identifier><DisplayName>Access Token</DisplayName>
    <Description>A token that the service knows.</Description>
    <DataType><Basic>String</Basic></DataType>
    <DefinedExecutionErrors>
      <Identifier>InvalidAccessToken</Identifier>
    </DefinedExecutionErrors>
  </Metadata>
  <DefinedExecutionError>
    <Identifier>InvalidAccessToken</Identifier><DisplayName>Invalid Access Token</DisplayName>
    <Description>The service does not know the token.</Description>
  </DefinedExecutionError>
</Feature>
