kind: BGPPeer
notGenerated: the API server's validator rejects every AS number, since the CRD gives them a maximum that their format int32 cannot hold
