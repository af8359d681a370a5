encryptionsalt: v1:Vmq+y79ZsI4=:v1:7kbPsEQP2bmZAFb1:Egv/5+JULKMSvL/OmD0y/t8v+t7qQw==
